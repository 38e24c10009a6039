      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install arena
        run: |
          if [ -z "$ARENA_SOURCE" ]; then
            echo "::error::Say where arena comes from, such as git+https://HOST/arena.git@COMMIT, in the repository variable ARENA_SOURCE or at the top of this workflow."
            exit 1
          fi
          python -I -m pip install -- "$ARENA_SOURCE"
