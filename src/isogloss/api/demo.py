"""A small corpus of synthetic speech, for trying isogloss with no recordings at hand."""

from pathlib import Path

import pandas as pd

from isogloss.corpus.wav import write_wav
from isogloss.phonetics.espeak import synthesise
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.spreadsheet import write_csv

ENCODER = "whisper-tiny"
MANIFEST = "synthetic.csv"

_VOICES = ("m1", "f1", "m2", "f2", "m3", "f3", "m4", "f4", "m7", "f5")
_SENTENCES = {
    "de": (
        "Am Abend fahren wir mit dem Zug zu meiner Schwester nach Hamburg.",
        "Der alte Mann verkauft jeden Morgen frisches Brot auf dem Markt.",
        "Ich habe meinen Schlüssel gestern in der Küche liegen lassen.",
        "Die Kinder spielen im Garten, weil heute die Sonne scheint.",
        "Können Sie mir bitte sagen, wie ich zum Bahnhof komme?",
    ),
    "en": (
        "In the evening we are taking the train to see my sister in London.",
        "The old man sells fresh bread at the market every morning.",
        "I think I left my keys on the kitchen table yesterday.",
        "The children are playing in the garden because the sun is out.",
        "Could you please tell me how to get to the station?",
    ),
    "es": (
        "Por la tarde vamos en tren a visitar a mi hermana en Sevilla.",
        "El anciano vende pan fresco en el mercado todas las mañanas.",
        "Creo que ayer dejé las llaves sobre la mesa de la cocina.",
        "Los niños están jugando en el jardín porque hace mucho sol.",
        "¿Podría decirme, por favor, cómo se llega a la estación?",
    ),
    "fr": (
        "Ce soir nous prenons le train pour aller voir ma sœur à Paris.",
        "Le vieil homme vend du pain frais au marché tous les matins.",
        "Je crois que j'ai laissé mes clés sur la table de la cuisine.",
        "Les enfants jouent dans le jardin parce qu'il fait très beau.",
        "Pourriez-vous me dire comment aller à la gare, s'il vous plaît ?",
    ),
}


def synthesise_corpus(folder: Path) -> Path:
    """Have ten of eSpeak NG's voices say a sentence in each of four languages, and return the manifest's path."""
    manifest = folder / MANIFEST
    if folder.is_dir() and any(folder.iterdir()) and not (folder / "synthetic").is_dir():
        raise IsoglossError(f"{folder} holds files that the demo did not write: choose another folder with -o.")
    rows = []
    for language, sentences in _SENTENCES.items():
        for number, voice in enumerate(_VOICES):
            path = f"synthetic/{language}-{voice}.wav"
            speech = synthesise(sentences[number % len(sentences)], f"{language}+{voice}", words_per_minute=160)
            write_wav(folder / path, speech)
            rows.append({"path": path, "language": language, "speaker": f"synthetic-{voice}"})
    write_csv(manifest, pd.DataFrame(rows))
    return manifest
