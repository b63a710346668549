"""OpenAI's images, transcription and speech."""

from agent_events.runtime.providers.base import Fields, Reader, fields
from agent_events.runtime.providers.openai_responses import responses_counts

_LAST_IMAGE_EVENTS = ("image_generation.completed", "image_edit.completed")
_LAST_AUDIO_EVENTS = ("transcript.text.done", "speech.audio.done")


class MediaReader(Reader):
    @staticmethod
    def recognises(body: Fields) -> bool:
        usage = fields(body.get("usage"))
        is_transcript = usage.get("type") == "tokens" and body.get("type") is None
        is_audio = is_transcript or body.get("type") in _LAST_AUDIO_EVENTS
        return usage.get("input_tokens") is not None and (is_audio or _is_image(body))

    def read(self, body: Fields) -> None:
        usage = fields(body.get("usage"))
        self.counts, self.is_final = responses_counts(usage), True
        if self.counts and _is_image(body) and not usage.get("output_tokens_details"):
            self.counts["output_token_details"]["image"] = self.counts["output_tokens"]


def _is_image(body: Fields) -> bool:
    is_whole = body.get("created") is not None and body.get("data") is not None
    return is_whole or body.get("type") in _LAST_IMAGE_EVENTS
