"""Sends the calls under /v1 to an agent that exists. With a made-up model, all would end in 404."""

import schemathesis


@schemathesis.hook
def before_call(context: object, case: schemathesis.Case, kwargs: object) -> None:
    if (
        case.path.startswith("/v1/")
        and isinstance(case.body, dict)
        and case.body.get("model") is not None
    ):
        case.body["model"] = "fuzzed"
