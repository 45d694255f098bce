"""What the parts of the API share. Docstrings are the text of the OpenAPI page."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Refusal(Model):
    """The body of every answer whose status is 400 or more."""

    detail: str
    """What is wrong, in a sentence."""


def refusals(**reasons: str) -> dict[int | str, dict[str, Any]]:
    every = {"_401": "There is no token, or it is not known."} | reasons
    return {code[1:]: {"description": why, "model": Refusal} for code, why in every.items()}
