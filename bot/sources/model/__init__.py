"""An optional language model, on any server that speaks OpenAI's chat completions."""

from typing import Final

NAME: Final = "model"
