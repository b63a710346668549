from agent_events import UsageEvent


def total(event: UsageEvent) -> int:
    return event.input_tokens
