"""The jobs that run benchmarks, and share a GPU between them."""

from theodolite.toolkit import grammar
from theodolite.toolkit.declare import Arg, Command

_BENCHMARKS = "mmsi, mindcube, spar, revsi, mmsi-video, vsi, viewspatial, or your own .jsonl or .csv file"


def research_jobs(ask: Command) -> tuple[Command, ...]:
    """`eval` takes every flag of `ask`."""
    return (
        Command(
            "eval",
            "Run a benchmark or a file of questions, and score it. The same command resumes it.",
            "theodolite.cli.evaluation:evaluate",
            (
                Arg("benchmark", "BENCHMARK", _BENCHMARKS, required=True, positional=True),
                Arg("out", "RUN", "the run's folder", required=True),
                Arg("data", "DIR", "the folder of the benchmark's own files (else they come from the hub)"),
                Arg("config", "NAME", "another form of the benchmark, such as 32_frame for revsi"),
                Arg("ids", "FILE", "ask only these questions: one id a line, or a JSON list"),
                Arg("limit", "N", "ask only this many, drawn at random", grammar.positive_count),
                Arg("seed", "N", "for that draw (else 42, as in the papers)", int),
                Arg("jobs", "N", "how many episodes run at once here (else 4)", grammar.positive_count),
                Arg("cluster", "ADDRESS", "run them on the workers of this Dask scheduler"),
                Arg("patience", "S", "how long to wait for a server that is down (else 300)", grammar.number),
                *(arg for arg in ask.args if not arg.positional),
            ),
            "eval mmsi --limit 100 --out runs/mmsi",
        ),
        Command(
            "compare",
            "Compare runs with the first, question by question: a table, and a page with plots and every episode.",
            "theodolite.cli.evaluation:compare",
            (
                Arg("runs", "RUN", "folders that eval made", many=True, required=True, positional=True),
                Arg("out", "FILE.html", "the page (else compare.html in the last run)"),
            ),
            "compare runs/no-tools runs/mmsi",
        ),
        Command(
            "serve",
            "Run the perception models for every theo that has this server's address in $THEO_SERVER.",
            "theodolite.cli.serve:serve",
            (
                Arg("host", "ADDRESS", "where to listen (else 127.0.0.1, for this machine alone)"),
                Arg("port", "N", "the port (else 8470; 0 for any free one)", int),
                Arg("max_megabytes", "N", "the largest request (else 256)", grammar.positive_count),
            ),
            "serve",
        ),
    )
