from tests.support.runtimes import express, flask

__all__ = ["express", "flask"]
