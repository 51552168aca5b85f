"""Every child of a run, the losers too: does selection favour taller bodies than mutation offers?"""

import morpho

run = morpho.evolve(generations=15, steps=600, seed=1)
history = run.history(descriptors=True)
print(history[history.generation > 0].groupby("fate")[["links", "height", "length"]].mean())

worst = history[history.fate == "lost"].fitness.idxmax()
loser = run.child(worst)  # made again from its seed
print(f"Child {worst} scored {loser.fitness:.2f}, and scores {loser.score_again().fitness:.2f} again")
