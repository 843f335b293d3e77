import { corpusPackage } from "../packages.js";
import type { Application } from "./application.js";
import { PYTHON, pythonJob } from "./python.js";

const xgboost = (path: string): Omit<Application, "name" | "title" | "packages"> => ({
  path,
  kernels: "profile",
  description:
    "Trains 3 trees on 300 rows with missing values, and gives predictions, SHAP values and their interactions.",
  tolerance: 1e-4,
  job: pythonJob("job_xgboost.py", path),
});

export const XGBOOST: Application = {
  name: "xgboost",
  title: "XGBoost 3.2.0",
  packages: { conda: [corpusPackage("libxgboost").spec, ...PYTHON] },
  ...xgboost("lib/libxgboost.so"),
};

export const XGBOOST_WHEEL: Application = {
  name: "xgboost-wheel",
  title: "XGBoost 3.5.0",
  packages: { pypi: ["xgboost==3.5.0"], conda: [...PYTHON, "pip"] },
  ...xgboost("lib/python3.13/site-packages/xgboost/lib/libxgboost.so"),
};
