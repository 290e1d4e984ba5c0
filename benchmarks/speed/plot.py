"""Every ratio on one axis, with its target."""

MET, MISSED, NO_TARGET = "#0072b2", "#d55e00", "#777777"
TICKS = (1 / 300, 1 / 100, 1 / 30, 1 / 10, 1 / 3, 1, 3, 10, 30, 100, 300)


def draw(ratios, path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import FixedLocator

    figure = Figure(figsize=(11, 1.2 + 0.26 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    for place, line in enumerate(ratios):
        colour, shape = (NO_TARGET, "o") if not line.limit else (MET, "o") if line.met else (MISSED, "X")
        if line.limit:
            axes.plot([line.limit, line.share], [place, place], color=colour, linewidth=1.5)
            axes.plot(line.limit, place, "k|", markersize=11, markeredgewidth=2)
        axes.plot(line.share, place, shape, color=colour, markersize=7)

    def label(side, texts):
        side.set_yticks(range(len(ratios)), [text.replace("`", "") for text in texts], fontsize=9)
        side.tick_params(axis="y", length=0)

    label(axes, (line.work for line in ratios))
    label(axes.secondary_yaxis("right"), (line.beside for line in ratios))
    axes.set(xscale="log", ylim=(len(ratios) - 0.4, -0.6), xlabel="Whilom's time ÷ the other's (left is faster)")
    axes.xaxis.set_major_locator(FixedLocator(TICKS))
    axes.xaxis.set_major_formatter(lambda share, _: f"{share:g}" if share >= 1 else f"1/{1 / share:g}")
    axes.minorticks_off()
    axes.axvline(1, color="#999999", linewidth=1, zorder=1)
    axes.grid(color="#e8e8e8")
    key = (("target", "|", "k"), ("met", "o", MET), ("missed", "X", MISSED), ("no target", "o", NO_TARGET))
    marks = [Line2D([], [], label=name, marker=shape, color=colour, linestyle="") for name, shape, colour in key]
    figure.legend(handles=marks, loc="outside upper center", ncols=len(marks), frameon=False)
    # Text stays text, which keeps the file small, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None})
