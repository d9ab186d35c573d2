"""Invented answers full of names, loans and slang: are slips undone, and right answers spared?

    python benchmarks/cleaning_names.py PEER_CLEANER

invented_answers.tsv is model-written and model-labelled, by a model that had not seen the cleaner.
`meant` is empty where the answer is as it was meant.
"""

import argparse
from pathlib import Path

import pandas as pd
from cleaning_typos import by_aspell

import clozelab

ANSWERS = Path(__file__).with_name("invented_answers.tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path)
    peer = parser.parse_args().peer
    table = pd.read_csv(ANSWERS, sep="\t", dtype=str, keep_default_na=False)
    table = table.loc[table.index.repeat(table["count"].astype(int))].reset_index(drop=True)
    first = ~table.duplicated(["item", "response"])
    slips, right = first & (table["meant"] != ""), first & (table["meant"] == "")
    typed = table[["item", "prompt", "response"]]
    meant = typed.assign(response=table["meant"].where(table["meant"] != "", table["response"]))
    cleaned = clozelab.clean(typed)
    undone = {
        "clozelab": cleaned["completion"] == clozelab.clean(meant)["completion"],
        "aspell": by_aspell(typed, peer) == by_aspell(meant, peer),
    }
    for name, same in undone.items():
        print(f"{name}: {same[slips].mean():.1%} of {slips.sum()} slips undone")
    letters = [
        text.str.lower().str.replace(r"[^a-z]", "", regex=True)
        for text in (typed["response"], cleaned["word"])
    ]
    respelled = cleaned["rule"].str.contains("spelling") & (letters[0] != letters[1])
    print(f"clozelab: {respelled[right].sum()} of {right.sum()} right answers respelled")


if __name__ == "__main__":
    main()
