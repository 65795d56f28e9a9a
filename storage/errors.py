"""Storage's failures. Each message is one line, fit to show to the operator."""


class StorageError(Exception):
    pass


class BadDatabaseUrl(StorageError):
    pass
