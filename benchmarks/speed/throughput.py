"""Requests per second, under wrk."""

from statistics import median
from typing import NamedTuple

from benchmarks.speed.calls import as_columns, as_rows
from benchmarks.speed.peers.launch import MLSERVER, PLAIN, prediction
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
ROUNDS = 3
LAYOUTS = {PLAIN: as_rows, MLSERVER: as_columns}  # each peer is met with the JSON that it takes


def rates(stage: Stage) -> Report:
    """Predictions beside both peers."""
    yield ["Rows", "Table", "Method", "Peer", "giveortake", "The peer", "Ratio", "Goal"]
    with stage.service() as server, stage.peers("diabetes", "california") as urls:
        for peer, layout in LAYOUTS.items():
            for race in RACES:
                rows, table, method, goals = race
                features = stage.rows("predict", table, rows)
                calls = [
                    stage.call(server.url, "predict", table, method, layout(features)),
                    prediction(peer, urls[peer], f"{table}-{race.peer_model}", features),
                ]
                # In turns, so that a change in the machine's speed falls on both.
                rounds = [[c.load(race.connections, 1).rate for c in calls] for _ in range(ROUNDS)]
                ours, theirs = map(median, zip(*rounds, strict=True))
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
            single, double = (call.load(connections=32).rate for call in calls)
            yield [f"{rows:,}", table, f"`{method}`", single, double, double / single]
