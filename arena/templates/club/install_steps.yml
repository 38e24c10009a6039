      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install arena
        run: |
          if [ -z "$ARENA_SOURCE" ]; then
            echo "::error::Say where arena comes from, such as git+https://HOST/arena.git@COMMIT, in the repository variable ARENA_SOURCE or at the top of this workflow."
            exit 1
          fi
          by_name='^ *arena *([[(=<>~!;][^@]*)?$'
          if [[ ${ARENA_SOURCE,,} =~ $by_name ]]; then
            echo "::error::The package called arena on PyPI is somebody else's. Set ARENA_SOURCE to a git URL, such as git+https://HOST/arena.git@COMMIT."
            exit 1
          fi
          python -I -m pip install -- "$ARENA_SOURCE"
