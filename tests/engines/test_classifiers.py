import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from isogloss.engines import svm
from isogloss.engines.boosting import Boosting
from isogloss.engines.classifiers import Linear, Scaler
from isogloss.engines.svm import Svm
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import read_model, write_model


def clouds(classes, dimensions=4, seed=0):
    labels = np.arange(60) % classes
    return np.random.default_rng(seed).normal(size=(60, dimensions)) + labels[:, None], labels


def margins(scores):
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


@pytest.mark.parametrize("classes", [2, 3])
class TestAgainstScikitLearn:
    @pytest.mark.parametrize("dimensions", [4, 200])
    def test_logistic(self, classes, dimensions):
        (vectors, labels), (unseen, _) = clouds(classes, dimensions), clouds(classes, dimensions, seed=1)
        vectors, labels = vectors[labels + np.arange(60) > 9][:47], labels[labels + np.arange(60) > 9][:47]
        oracle = LogisticRegression(C=0.1, class_weight="balanced", tol=1e-8, max_iter=1000).fit(vectors, labels)
        scores = Linear.fit_logistic(vectors, labels, cost=0.1).scores(unseen)
        np.testing.assert_allclose(softmax(scores, axis=1), oracle.predict_proba(unseen), atol=0.02)

    @pytest.mark.parametrize(("form", "dimensions"), [(sparse.csr_array, 4), (np.asarray, 200)])
    def test_linear_svm(self, classes, form, dimensions):
        vectors, labels = clouds(classes, dimensions)
        scores = Linear.fit_svm(form(vectors), labels).scores(form(vectors))
        expected = LinearSVC(tol=1e-8).fit(vectors, labels).decision_function(vectors)
        np.testing.assert_allclose(margins(scores), expected, atol=1e-2)

    @pytest.mark.parametrize("largest", [10, 1000])
    def test_svm(self, classes, largest, monkeypatch):
        monkeypatch.setattr(svm, "_LARGEST_KERNEL_MATRIX", largest)
        (vectors, labels), (unseen, _) = clouds(classes), clouds(classes, seed=1)
        expected = OneVsRestClassifier(SVC(C=3)).fit(vectors, labels).decision_function(unseen)
        np.testing.assert_allclose(margins(Svm.fit(vectors, labels, cost=3).scores(unseen)), expected, atol=1e-2)

    def test_boosting(self, classes):
        (vectors, labels), (unseen, _) = clouds(classes), clouds(classes, seed=1)
        oracle = GradientBoostingClassifier(n_estimators=8, max_depth=5, random_state=0, init="zero")
        expected = oracle.fit(vectors, labels, np.ones(60)).decision_function(unseen)
        scores = Boosting.fit(vectors, labels, np.ones(60), trees=8, depth=5).scores(unseen)
        np.testing.assert_allclose(margins(scores), expected, atol=1e-9)


@pytest.mark.parametrize("fit", [Linear.fit_logistic, Svm.fit, Boosting.fit])
def test_scores_survive_the_model_file(fit, tmp_path):
    vectors, labels = clouds(2)
    fitted = fit(vectors, labels)
    write_model(tmp_path / "model", "classifier", fitted.state())
    restored = read_model(tmp_path / "model", "classifier", type(fitted).restore)
    np.testing.assert_allclose(restored.scores(vectors), fitted.scores(vectors), atol=1e-12)


def test_scaler_leaves_constant_and_missing_values_at_zero():
    vectors = np.array([[1, 0.1, np.nan, 2], [3, 0.1, np.nan, np.nan], [np.nan, 0.1, np.nan, 6]])
    expected = [[-1, 0, 0, -1], [1, 0, 0, 0], [0, 0, 0, 1]]
    np.testing.assert_allclose(Scaler.fit(vectors)(vectors), expected, atol=1e-12)


@pytest.mark.parametrize("cost", [0, -1, float("nan"), float("inf")])
def test_a_cost_out_of_range_gets_a_sentence(cost):
    with pytest.raises(IsoglossError, match="C must be above 0"):
        Svm.fit(*clouds(2), cost=cost)
