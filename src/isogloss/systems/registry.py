"""The systems by name, and the presets. A system's module is imported only when it is asked for."""

SYSTEMS = {
    "articulation": "articulation.Articulation",
    "contour-lstm": "contour_lstm.ContourLstm",
    "contour-svm": "contour_svm.ContourSvm",
    "embedding": "embedding.Embedding",
    "extension": "extension.Extension",
    "gmm-ml": "gmm_ml.GmmMl",
    "gmm-mmi": "gmm_mmi.GmmMmi",
    "ivector": "ivector.Ivector",
    "mfcc-boost": "mfcc_boost.MfccBoost",
    "mfcc-cnn": "mfcc_cnn.MfccCnn",
    "mfcc-lstm": "mfcc_lstm.MfccLstm",
    "mfcc-mlp": "mfcc_mlp.MfccMlp",
    "mfcc-svm": "mfcc_svm.MfccSvm",
    "mfcc-tcn": "mfcc_tcn.MfccTcn",
    "phone-svm": "phone_svm.PhoneSvm",
    "phone-tree": "phone_tree.PhoneTree",
    "pprlm": "pprlm.Pprlm",
    "prlm": "prlm.Prlm",
    "prosody": "prosody.Prosody",
    "supervector": "supervector.Supervector",
    "whisper": "whisper.Whisper",
}

PRESETS = {
    "language": ("embedding:augment=telephone",),
    "accent": ("embedding",),
    "tone": ("contour-svm",),
    "brno": ("gmm-mmi", "pprlm"),
    "brno-steps": ("prlm:counts=string,anti=false", "prlm:anti=false", "prlm", "pprlm", "gmm-ml", "gmm-mmi"),
}
