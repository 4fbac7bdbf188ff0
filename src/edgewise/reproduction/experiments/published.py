"""The figures that the two papers print. Ours are compared with them, never taken from them."""

# Percent, at 30 training images a class with the RBF-chi2 kernel.
CALTECH_ACCURACY = {"hog": 53.4, "hoc": 57.2, "hoc+hog": 63.9}

# Percent, by rate, features and rounds.
CBCL_ERRORS = {
    "fp_at_tp99": {
        "haar": {50: 23.39, 100: 17.32, 200: 12.32},
        "cof": {50: 19.47, 100: 12.93, 200: 7.35},
    },
    "fn_at_tn99": {
        "haar": {50: 9.90, 100: 6.84, 200: 4.83},
        "cof": {50: 10.61, 100: 6.36, 200: 4.00},
    },
}

NAMES = {
    "hog": "HOG",
    "hoc": "HoC",
    "hoc+hog": "HoC+HOG",
    "haar": "Haar",
    "cof": "COF",
    "extended": "Extended",
    "linear": "linear",
    "rbf-chi2": "RBF-χ²",
    "fp_at_tp99": "FP % at TP 99%",
    "fn_at_tn99": "FN % at TN 99%",
    "auc": "AUC",
}
