"""`pip install`, by way of uv, which is many times quicker. It uses pip itself wherever uv might do otherwise."""

import ast
import os
import subprocess
import sys

PIP = [sys.executable, "-m", "pip"]
SAME_IN_UV = {"index-url", "extra-index-url", "find-links", "trusted-host", "constraint"}
UV_VARIABLES = {"cert": "SSL_CERT_FILE", "timeout": "UV_HTTP_TIMEOUT", "default-timeout": "UV_HTTP_TIMEOUT"}
WITHOUT_BEARING = {"disable-pip-version-check", "no-input", "progress-bar", "retries", "root-user-action"}


def pip_settings() -> dict[str, str]:
    """uv reads none of these by itself."""
    lines = subprocess.check_output([*PIP, "config", "list"], text=True).splitlines()
    listed = dict(line.split("=", 1) for line in lines)
    return {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")
        for key, value in listed.items()
        if key.startswith(section)
    }


def installed_by_uv(arguments: list[str]) -> bool:
    settings = pip_settings()
    if settings.keys() - SAME_IN_UV - UV_VARIABLES.keys() - WITHOUT_BEARING:
        return False
    if subprocess.run([*PIP, "install", "--quiet", "--only-binary=:all:", "uv"]).returncode:
        return False
    options = [f"--{key}={value}" for key in sorted(SAME_IN_UV) for value in settings.get(key, "").split()]
    variables = {name: settings[key] for key, name in UV_VARIABLES.items() if key in settings}
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    return not subprocess.run([*command, *options, *arguments], env=os.environ | variables).returncode


if __name__ == "__main__" and not installed_by_uv(sys.argv[1:]):
    sys.exit(subprocess.run([*PIP, "install", "--quiet", *sys.argv[1:]]).returncode)
