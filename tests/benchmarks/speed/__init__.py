# Before torch, so that its threads wait as they do in the commands.
import smart_core  # noqa: F401
