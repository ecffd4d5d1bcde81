"""Every classifier for separability. Each function maps a ``Problem`` to a score for each test row and class."""

from phenotree.core.catalog import Method

CLASSIFIERS = {
    "lda": Method(
        "linear discriminant analysis, with the covariance shrunk where specimens are few", "groups.classifiers:lda"
    ),
    "knn": Method("nearest neighbours on the unscaled traits", "groups.classifiers:knn"),
    "logistic": Method("multinomial logistic regression with a ridge penalty", "groups.classifiers:logistic"),
    "cnn": Method(
        "a six-layer convolutional network trained from scratch, with mirroring and classes weighed equally",
        "groups.cnn:cnn",
    ),
}
