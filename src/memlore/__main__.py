"""The `memlore` command."""


def main() -> None:
    from memlore.cli.app import run

    run()


if __name__ == "__main__":
    main()
