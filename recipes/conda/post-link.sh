#!/bin/sh
# Precompiles the application for this machine's AMD GPUs. conda shows the user what is added to .messages.txt.
APP="$PREFIX/lib/myapp"
PATH="$PREFIX/bin:$PATH"

if command -v zluda_precompile >/dev/null; then
    zluda_precompile --hook --time-budget 300 "$APP" </dev/null >>"$PREFIX/.messages.txt" 2>&1
fi
exit 0
