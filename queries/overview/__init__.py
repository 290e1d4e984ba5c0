"""What a memory holds, for someone who doesn't know a name to start from: its scopes, its contents and its turns.

It may use `graph` and the engine.
"""
