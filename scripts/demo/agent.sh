#!/bin/sh
# Stands for a coding agent: reads its brief on stdin, and changes the worktree that it runs in.
cat > "$TMPDIR/brief.md"
sleep 1
ref=${ORQ_US##*/}
echo "export const us$ref = true" > "us-$ref.js"
