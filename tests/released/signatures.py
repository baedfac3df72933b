"""The form in which `stored/python.json` holds the signatures of a release."""

import inspect

_STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def parameters(function):
    """Return each parameter as `name` or `name=default`, with a `*` before those that need their keyword."""
    words = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        default = "<function>" if inspect.isfunction(each.default) else repr(each.default)
        words.append(_STARS.get(each.kind, "") + each.name + f"={default}" * (each.default is not each.empty))
    return words


def accepts(now, released):
    """Return whether every call that fitted the released parameters still fits, with the same meaning."""
    (positional, named), (old_positional, old_named) = _split(now), _split(released)
    kept = [
        new if "=" in old else new.partition("=")[0]
        for new, old in zip(positional, old_positional, strict=False)
    ]
    return (
        kept == old_positional
        and set(old_named) <= {*positional, *named}
        and all("=" in word or word.startswith("*") for word in now if word not in released)
    )


def _split(words):
    star = words.index("*") if "*" in words else len(words)
    return words[:star], words[star + 1 :]
