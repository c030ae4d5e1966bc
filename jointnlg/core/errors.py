"""The exceptions that bad input raises. Each message names the cause and the remedy."""


class JointNLGError(Exception):
    """Base of every error that the user can put right."""


class SettingsError(JointNLGError):
    """An argument or a settings file is wrong."""


class CorpusError(JointNLGError):
    """A corpus is missing, unreadable or too small."""


class StorageError(JointNLGError):
    """A file or a folder cannot be read or written."""


class ActError(JointNLGError):
    """A dialogue act is malformed, or says something that the model has not learnt."""


class MissingExtraError(JointNLGError):
    """An optional dependency is not installed."""


class WorldError(JointNLGError):
    """A world file is wrong."""


class RequestError(JointNLGError):
    """A browser has asked for something that cannot be done now."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason
