// The view's state is the URL's fragment, as in #graph?entity=Acme&at=2024-03-01. No server is sent that.

export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

function fragment(view, params) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return `#${view}${query && "?"}${query}`;
}

/** The scope goes along to every view. */
export function href(view, params = {}) {
  return fragment(view, { scope: current().params.scope, ...params });
}

/** Another view of an entity, at the same two times. */
export function entityHref(entity, view = "graph") {
  const { at, known } = current().params;
  return href(view, { entity, at, known });
}

export function go(view, params) {
  const target = href(view, params);
  if (target === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = target;
}

/** Changes the address without drawing the view again or adding to the history. */
export function amend(changes) {
  const { view, params } = current();
  history.replaceState(null, "", fragment(view, { ...params, ...changes }));
}
