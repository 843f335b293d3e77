#!/bin/sh
# Prints a program's file in recorded/, on a machine with an NVIDIA GPU and its libraries:
#   cc -D_GNU_SOURCE -Iruntime-shim test/libraries/programs/cublas.c -l:libcuda.so.1 -l:libcublas.so.13 -lm -o cublas
#   test/libraries/record.sh ./cublas >test/libraries/recorded/cublas.txt
# cuBLAS and cuSPARSE also print a line of their own about a mistake, which is left out.
for section in $("$1"); do
  echo "# $section"
  "$1" "$section" || echo "ended with status $?"
done | perl -0pe 's/ \*\* On entry to [^\n]*\n+//g'
