// The instructions of PTX ISA, "Floating Point Instructions" and its half-precision twin, that have an error bound.
import { form, pure } from "../forms.js";

const SINGLE = "approx ftz? type=f32";
const UNARY = "=type, type";

export default pure({
  reciprocal: form("rcp", SINGLE, UNARY),
  divide: form("div", SINGLE, "=type, type, type"),
  divideFullRange: form("div", "full ftz? type=f32", "=type, type, type"),
  root: form("sqrt|rsqrt", SINGLE, UNARY),
  trigonometric: form("sin|cos", SINGLE, UNARY),
  logarithm: form("lg2", SINGLE, UNARY),
  exponential: form("ex2", SINGLE, UNARY),
  halfExponential: [form("ex2", "approx type=f16|f16x2", UNARY), form("ex2", "approx ftz type=bf16|bf16x2", UNARY)],
  tanh: form("tanh", "approx type=f32|f16|f16x2|bf16|bf16x2", UNARY),
  upperWord: form("rcp|rsqrt", "approx ftz type=f64", UNARY),
  doubleReciprocalRoot: form("rsqrt", "approx type=f64", UNARY),
});
