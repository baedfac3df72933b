"""What our events are called elsewhere."""

# Claude Code's name for each of our events. Any further event goes by that name alone.
NAMES = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "before-tool": "PreToolUse",
    "after-tool": "PostToolUse",
    "stop": "Stop",
    "end": "SessionEnd",
}
HOST_EVENT = {"news": "prompt"}  # The news have a hook of their own, which mostly ends in the launcher.
