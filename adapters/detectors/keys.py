"""Finds keys and tokens by their format. Vendors' formats come from detect-secrets, with newer ones added."""

import re
from functools import cache
from importlib import import_module

from whilom.adapters.detectors import values
from whilom.adapters.detectors.values import Spans

_VENDORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_BLOB = 600
_RUN = re.compile(r"(?a)[\w+/=.:-]{20,}")
# What is worth importing detect-secrets for: a stretch with upper case and digits, or one of its lower-case forms.
_RANDOM = re.compile(r"(?a)[A-Z][a-z]{0,9}\d|\d[a-z]{0,9}[A-Z](?![\d:]{8})|[A-Z]{16}|xox.-|-us\d|_live_|gh._|gl\w+-")
# Vendors lengthen their keys, and their patterns then match only the beginning.
_REST = re.compile(r"[\w-]*")
_NEWER_KEYS = re.compile(
    r"""(?ax) (?<![A-Za-z0-9]) (?:
        sk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}?(?:[A-Z]|[a-z\d]{16}))[\w-]{32,}
        | github_pat_\w{40,} | hf_[A-Za-z0-9]{34,} | npm_[A-Za-z0-9]{36}
        | AIza[\w-]{35} | ya29\.[\w-]{30,} | [rs]k_test_[A-Za-z0-9]{24,} | whsec_[A-Za-z0-9+/]{24,}
        | gsk_[A-Za-z0-9]{48,} | xai-[A-Za-z0-9]{60,} | whilom_(?=[\w.-]{0,200}\d)[\w.-]{40,}
        | do[por]_v1_[a-f\d]{64} | shp(?:at|ca|pa|ss)_[a-f\d]{32} | dapi[a-f\d]{32} | dckr_pat_[\w-]{27,}
        | lin_api_[A-Za-z\d]{40} | hvs\.[\w-]{24,} | GOCSPX-[\w-]{28} | ATATT3[\w=-]{80,} | ntn_[A-Za-z\d]{46}
        | AGE-SECRET-KEY-1[A-Z\d]{58} | pplx-[A-Za-z\d]{48} | r8_[A-Za-z\d]{37} | xapp-\d-\w+-\d+-[a-f\d]{64}
        | (?<![_-]) eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w.-]*(?<!\.) )"""
)
_PRIVATE_KEY = re.compile(
    r"""(?x) -----BEGIN[A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?: (?:(?!-----).|\n)*+ -----END[A-Z0-9 ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
      | (?:(?:\s|\\[nr])*+[\w+/=]{16,}+)+ )"""
)
_IN_A_HEADER = re.compile(r"(?ai)(?:\bbearer|authorization[\"']?: ?[\"']?(?:basic|token)) +([\w+/=.~-]{12,})")
_BY_PLACE = re.compile(
    r"""(?ax) https://([A-Za-z\d_-]{20,200})@git | discord(?:app)?\.com/api/webhooks/\d{1,30}/([\w-]{60,200})
    | \bAPP_KEY=(?:base64:)?([A-Za-z\d+/=]{20,200})"""
)
"""In a repository's address, in a webhook's, or in a web framework's setting."""
_NO_SECRET = re.compile(r"AC[a-z0-9]{32}|.{0,20}(?i:x{12}|0{16})")
"""Twilio's id of an account, and what stands for a key in instructions."""
_LINK = re.compile(r"""https?://[^\s"'<>?]{1,2000}+\?[^\s"'<>]++""")
_SIGNED = re.compile(
    r"(?i)[?&;](?:[\w-]{0,20}signature|sig|hmac)=|[?&]alt=media\b|/object/sign/|/unsubscribe\b"
    r"|\.(?:jpe?g|png|gif|webp|pdf|mp[34]|m3u8|zip|csv|docx|xlsx)\?token="
)


def signed_links(text: str) -> Spans:
    """The queries of links that were made to be passed on, such as presigned ones. A cut would only break them."""
    for link in _LINK.finditer(text):
        if _SIGNED.search(link[0]):
            yield link.start() + link[0].index("?"), link.end()


def spans(text: str) -> Spans:
    yield from (span for span in _by_format(text) if not _NO_SECRET.match(text, *span))
    yield from (match.span() for match in _PRIVATE_KEY.finditer(text))
    for match in _BY_PLACE.finditer(text):
        if values.is_key(match[group := match.lastindex or 1], or_slug=False):
            yield match.span(group)
    for match in _IN_A_HEADER.finditer(text):
        value = match[1].rstrip(".")
        if values.is_key(value) or (values.is_given(value) and re.search(r"[a-z][A-Z]{2}|[a-z][A-Z][a-z][A-Z]", value)):
            yield match.start(1), match.start(1) + len(value)


def _by_format(text: str) -> Spans:
    for run in _RUN.finditer(text):
        yield from (match.span() for match in _NEWER_KEYS.finditer(text, *run.span()) if _begins(match, run))
        for pattern in _vendors_patterns() if _RANDOM.search(run[0]) else ():
            position = run.start()
            while match := pattern.search(text, position, run.end()):
                position = match.end()
                if _begins(match, run):
                    position = (_REST.match(text, position, run.end()) or match).end()
                    yield match.start(), position


def _begins(key: re.Match[str], run: re.Match[str]) -> bool:
    """Whether a match starts where a key could.

    Inside a word, or inside a blob such as a base64 image, a match is chance.
    """
    before = run.string[key.start() - 1] if key.start() > run.start() else ":"
    return before in ":=" if run.end() - run.start() > _BLOB else not before.isalnum()


@cache
def _vendors_patterns() -> list[re.Pattern[str]]:
    # Only their patterns are used. Their own checks would send a key to its vendor.
    plugins = (getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name in _VENDORS.items())
    return [pattern for plugin in plugins for pattern in plugin.denylist]
