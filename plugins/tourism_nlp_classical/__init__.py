"""SVM and KNN baselines."""
