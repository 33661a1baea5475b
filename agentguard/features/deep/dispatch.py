"""Send requests side by side, within a token budget and a deadline. Every ask ends with a verdict or a reason."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import aclosing

from agentguard.base.errors import NotRun
from agentguard.features.deep import replies
from agentguard.features.deep.batches import Batch
from agentguard.features.deep.client import Client, Reply, ServiceError
from agentguard.features.deep.providers import Provider
from agentguard.features.deep.usage import Usage

_WORKERS = 6
_ATTEMPTS = 3
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 20
_REQUEST_SECONDS = 45
_FAILURES_IN_A_ROW = 4  # then the API is taken to be down, and the rest is not sent


class Dispatch:
    """Raises NotRun without credentials. `finished` is called with each batch once its asks have their answers."""

    def __init__(
        self,
        provider: Provider,
        model: str,
        usage: Usage,
        budget: int,
        deadline: float,
        finished: Callable[[Batch], None],
    ) -> None:
        self._client = Client(provider, model)
        self._model = model
        self._usage = usage
        self._budget = budget
        self._deadline = deadline
        self._started = time.monotonic()
        self._finished = finished
        self._reserved = 0  # the estimate for requests under way
        self._failures: list[str] = []  # since the last reply
        self._settled = asyncio.Event()

    def run(self, batches: Sequence[Batch]) -> None:
        late = NotRun(f"timed out at the deadline of {self._deadline:g} s; run again to go on, or raise --deadline")
        for batch in batches:
            _give_up(batch, late)
        try:
            if self._seconds_left > 0:
                asyncio.run(self._run(deque(batches)))
        except TimeoutError:
            return
        finally:
            self._usage.seconds += time.monotonic() - self._started

    @property
    def model_notice(self) -> str:
        """That the model is deprecated, if it is."""
        return self._client.notice

    @property
    def _seconds_left(self) -> float:
        return self._deadline - self._usage.seconds - (time.monotonic() - self._started)

    async def _run(self, waiting: deque[Batch]) -> None:
        async with aclosing(self._client), asyncio.timeout(self._seconds_left):
            await self._client.look_up_model()
            await asyncio.gather(*(self._work(waiting) for _ in range(_WORKERS)))

    async def _work(self, waiting: deque[Batch]) -> None:
        while waiting:
            batch = waiting.popleft()
            try:
                await self._ask(batch)
            except NotRun as reason:
                _give_up(batch, reason)
            except Exception as error:  # only the type is named, since the text may quote a key
                _give_up(batch, NotRun(f"the request failed with {type(error).__name__}"))
            self._finished(batch)

    async def _ask(self, batch: Batch) -> None:
        estimate = batch.estimated_tokens
        await self._reserve(estimate)
        try:
            if len(self._failures) >= _FAILURES_IN_A_ROW:
                raise NotRun(self._failures[-1])
            reply = await self._send(batch)
        finally:
            self._reserved -= estimate
            self._settled.set()
        self._usage.count(reply.input_tokens, reply.cached_tokens, reply.output_tokens)
        if reply.fault:
            raise NotRun(reply.fault)
        for ask, answer in zip(batch.asks, replies.answers(batch, reply.text, self._model), strict=True):
            ask.answer = answer

    async def _reserve(self, estimate: int) -> None:
        """Requests under way may cost less than their estimate, so wait for them before giving up."""
        while self._usage.tokens + self._reserved + estimate > self._budget:
            if not self._reserved:
                raise NotRun(f"the budget of {self._budget:,} tokens would be exceeded; raise --token-budget")
            self._settled.clear()
            await self._settled.wait()
        self._reserved += estimate

    async def _send(self, batch: Batch, attempt: int = 1) -> Reply:
        try:
            reply = await self._client.send(batch, max(_REQUEST_SECONDS, self._deadline / 4))
        except ServiceError as error:
            pause = max(error.retry_after or 0, _FIRST_PAUSE * attempt)
            in_time = pause <= min(_LONGEST_PAUSE, self._seconds_left)
            if error.retry_after is not None and attempt < _ATTEMPTS and in_time:
                await asyncio.sleep(pause)
                return await self._send(batch, attempt + 1)
            wait = f"; it asks for a wait of {pause:,.0f} s" if error.retry_after and not in_time else ""
            self._failures.append(f"{error}{wait}")
            raise NotRun(self._failures[-1]) from None
        self._failures.clear()
        return reply


def _give_up(batch: Batch, reason: NotRun) -> None:
    for ask in batch.asks:
        ask.answer = reason
