"""The rarer formats, as the objects that the vendors' own libraries return."""

import pytest
from anthropic.types.messages import MessageBatchIndividualResponse
from google.genai import interactions, types as gemini
from openai.types import ImagesResponse
from openai.types.audio import Transcription
from openai.types.realtime import ResponseDoneEvent

from tests.runtime.providers.test_formats import UNKNOWN, outcome
from tests.runtime.providers.test_rules import (
    IN_AND_OUT,
    INTERACTION,
    MESSAGE,
    SPOKEN,
    answered,
    recorded,
    tier,
)


def live(answer):
    usage = gemini.UsageMetadata(prompt_token_count=90, response_token_count=answer)
    return gemini.LiveServerMessage(server_content={"turn_complete": True}, usage_metadata=usage)


CASES = {
    "Live": ([gemini.LiveServerMessage(setup_complete={}), live(12)], (90, 12, {})),
    "an interaction": (
        interactions.Interaction(id="i", status="completed", usage=INTERACTION),
        (90, 12, {"reasoning": 5}),
    ),
    "a running interaction": (
        interactions.Interaction(id="i", status="in_progress", usage=INTERACTION),
        None,
    ),
    "Realtime": (
        [
            ResponseDoneEvent(
                type="response.done",
                event_id="e",
                response={"object": "realtime.response", "usage": SPOKEN},
            )
        ],
        (90, 12, {"cache_read": 50, "audio": 70, "cache_read_audio": 45}),
    ),
    "an image": (
        ImagesResponse(
            created=1,
            data=[],
            usage=IN_AND_OUT | {"input_tokens_details": {"image_tokens": 0, "text_tokens": 90}},
        ),
        (90, 12, {"image": 12}),
    ),
    "a transcript": (Transcription(text="", usage=IN_AND_OUT | {"type": "tokens"}), (90, 12, {})),
    "an Anthropic batch line": (
        MessageBatchIndividualResponse(
            custom_id="1", result={"type": "succeeded", "message": MESSAGE}
        ),
        tier("batch"),
    ),
    "a Gemini batch line": (
        gemini.InlinedResponse(response=answered(candidatesTokenCount=12)),
        tier("batch"),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_counts(model, name):
    given, expected = CASES[name]
    found = outcome(recorded(model, given))
    assert (found[0], found[1], found[3]) == expected if expected else found == UNKNOWN
