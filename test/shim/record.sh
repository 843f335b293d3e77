#!/bin/sh
# Prints what each section of a program in programs/ does. On an NVIDIA GPU this gives its file in recorded/:
#   cc -Iruntime-shim test/shim/programs/mistakes.c -l:libcuda.so.1 -o mistakes
#   test/shim/record.sh ./mistakes test/shim/programs/kernels.ptx >test/shim/recorded/mistakes.txt
for section in $("$1"); do
  echo "# $section"
  "$1" "$section" "$2" || echo "ended with status $?"
done
