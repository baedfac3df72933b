"""Where the `methodpack` process starts."""

import gc


def run() -> None:
    gc.disable()  # Imports make many objects and no garbage; `main` turns it back on.
    from methodpack.cli.main import main

    try:
        main()
    finally:
        gc.freeze()  # Spares the interpreter a last walk over everything.


if __name__ == "__main__":
    run()
