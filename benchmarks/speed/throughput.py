"""Requests per second, under wrk."""

from statistics import median
from typing import NamedTuple

from benchmarks.speed.calls import INTERFACES, Call, as_rows
from benchmarks.speed.peers.launch import LAYOUTS, MLSERVER, PLAIN, prediction
from benchmarks.speed.stage import Report, Stage, verdict


class Race(NamedTuple):
    rows: int
    table: str
    method: str
    goals: dict[str, int]  # how many times each peer's rate

    @property
    def connections(self) -> int:
        return 16 if self.rows == 1 else 2

    @property
    def peer_model(self) -> str:
        return "ols" if self.method == "ols" else "mapie"


RACES = [
    Race(1, "diabetes", "ols", {PLAIN: 15}),
    Race(1, "diabetes", "gbm", {PLAIN: 10}),
    Race(1, "diabetes", "auto", {PLAIN: 10}),
    Race(1, "california", "auto", {PLAIN: 5}),
    Race(1000, "diabetes", "ols", {PLAIN: 4, MLSERVER: 2}),
    Race(1000, "california", "gbm", {PLAIN: 2}),
    Race(1000, "california", "auto", {PLAIN: 1}),
]
ROUNDS = 5  # for a race with a goal


def rates(stage: Stage) -> Report:
    """Predictions beside both peers."""
    yield ["Rows", "Table", "Method", "Peer", "giveortake", "The peer", "Ratio", "Goal"]
    with stage.service() as server, stage.peers("diabetes", "california") as urls:
        for peer, layout in LAYOUTS.items():
            for race in RACES:
                rows, table, method, goals = race
                features = stage.rows("predict", table, rows)
                calls = [
                    stage.call(server.url, "predict", table, method, INTERFACES[layout](features)),
                    prediction(peer, urls[peer], f"{table}-{race.peer_model}", features),
                ]
                ours, theirs = _in_turns(calls, race.connections, ROUNDS if peer in goals else 1)
                ratio = ours / theirs
                goal = verdict(goals[peer], ratio >= goals[peer]) if peer in goals else ""
                yield [f"{rows:,}", table, f"`{method}`", peer, ours, theirs, ratio, goal]


def workers(stage: Stage) -> Report:
    """What a second worker gains."""
    yield ["Rows", "Table", "Method", "One worker", "Two workers", "Gain"]
    with stage.service(workers=1) as one, stage.service(workers=2) as two:
        for rows, table, method, _ in (RACES[0], RACES[3], RACES[-1]):
            body = as_rows(stage.rows("predict", table, rows))
            calls = [stage.call(each.url, "predict", table, method, body) for each in (one, two)]
            for call in calls:
                call.load(connections=32, seconds=1)  # every worker loads the model
            single, double = _in_turns(calls, connections=32, rounds=2)
            yield [f"{rows:,}", table, f"`{method}`", single, double, double / single]


def _in_turns(calls: list[Call], connections: int, rounds: int) -> list[float]:
    """Each one's median rate. They take turns, so a change in the machine's speed falls on all."""
    turns = [[call.load(connections, seconds=1).rate for call in calls] for _ in range(rounds)]
    return [median(rates) for rates in zip(*turns, strict=True)]
