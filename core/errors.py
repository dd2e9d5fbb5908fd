"""The ways in which Keepwell says no. Every interface shows these as they are."""


class Refusal(Exception):
    """A failure whose message is safe to show: it names the cause and holds nobody's text."""

    status = 400
    code = "invalid"

    def __init__(
        self, message: str, *, field: str | None = None, code: str = "", retry_after: int = 0
    ) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.code = code or self.code
        self.retry_after = retry_after


class Invalid(Refusal):
    pass


class Unauthorized(Refusal):
    status, code = 401, "unauthorized"


class Forbidden(Refusal):
    status, code = 403, "forbidden"


class NotFound(Refusal):
    status, code = 404, "not_found"


class WrongMethod(Refusal):
    status, code = 405, "method_not_allowed"


class Conflict(Refusal):
    status, code = 409, "conflict"


class Gone(Refusal):
    status, code = 410, "erased"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class RateLimited(Refusal):
    status, code = 429, "rate_limited"


class Broken(Refusal):
    status, code = 500, "internal_error"


class Unavailable(Refusal):
    status, code = 503, "unavailable"
