"""The git commit gate for AI-agent repositories. The command line is the public interface; modules are internal."""

__version__ = "0.1.0"
