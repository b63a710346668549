"""Mistral's OCR, which is paid by the page."""

from agent_events.runtime.providers.base import Fields, Reader, count, entries, fields


class OcrReader(Reader):
    operation = "ocr"

    @staticmethod
    def recognises(body: Fields) -> bool:
        return fields(body.get("usage_info")).get("pages_processed") is not None

    def read(self, body: Fields) -> None:
        self.identify(body.get("model"), None)
        pages = count(fields(body.get("usage_info")).get("pages_processed"))
        images = [
            image for page in entries(body.get("pages")) for image in entries(page.get("images"))
        ]
        annotations = [
            body.get("document_annotation"),
            *(i.get("image_annotation") for i in images),
        ]
        is_annotated = any(isinstance(text, str) and text for text in annotations)
        self.charge("annotated_page" if is_annotated else "page", pages)
        self.is_final = True
        self.counts = {
            "input_tokens": 0,
            "output_tokens": 0,
            "provider_total_tokens": None,
            "input_token_details": {},
            "output_token_details": {},
        }
