"""What a run has spent. All of its targets share one budget and one deadline."""


class Usage:
    def __init__(self) -> None:
        self.replies = 0
        self.input_tokens = 0
        self.cached_tokens = 0  # the part of the input that came from the prompt cache
        self.output_tokens = 0
        self.seconds = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def count(self, input_tokens: int, cached_tokens: int, output_tokens: int) -> None:
        self.replies += 1
        self.input_tokens += input_tokens
        self.cached_tokens += cached_tokens
        self.output_tokens += output_tokens
