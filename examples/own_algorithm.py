"""An algorithm of your own: simulated annealing, with a chain for each member of the population.

Run it with Python, or as `morpho search --import examples/own_algorithm.py --algorithm annealing`.
"""

import morpho


class Annealing(morpho.Algorithm):
    class Settings(morpho.Section):
        temperature: float = 0.5

    rescores = True  # a chain's latest member counts, and not its best

    def start(self):
        self.chains, self.champion = {}, None

    def ask(self, serial, progress):
        generation, chain = divmod(serial, self.settings.population)
        if generation == 0:
            return self.first_of_line(serial, chain)
        if chain not in self.chains:
            return None  # its first member is still being scored
        return morpho.Candidate(serial, chain, self.starts, parent=self.chains[chain], progress=progress)

    def tell(self, candidate, outcome):
        if outcome.genome is None:
            return False
        child = candidate.born(outcome)
        if parent := self.chains.get(candidate.lineage):
            allowed = self.rng(candidate.serial).exponential(
                self.settings.temperature * (1 - candidate.progress)
            )
            if not self.cost(child) <= self.cost(parent) + allowed:
                return False
        self.chains[candidate.lineage] = child
        self.champion = self.best_of([child, self.champion or child])
        return True

    def best(self):
        return self.champion

    def state(self):
        return [self.champion.serial, [member.serial for member in self.chains.values()]]

    def restore(self, state, find):
        self.champion, self.chains = find(state[0]), dict(enumerate(map(find, state[1])))


if __name__ == "__main__":
    run = morpho.evolve(algorithm=Annealing(), temperature=0.2, generations=15, seed=1)
    print(f"{run.summary()['metres']:.1f} m gained")
