name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    # The runner's image is expected to have Chrome, PostgreSQL, Java, Maven, Node, nginx, compose and Helm.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements*.txt
      - uses: actions/cache@v4
        with:
          path: ~/.cache/frontdesk
          key: keycloak-${{ hashFiles('demo/keycloak/distribution.py') }}
      - run: .ci/run

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Bring it up
        run: docker compose up --build --wait
      - name: Follow the app's sign-in to Keycloak's form, checking both certificates
        run: |
          docker compose exec -T app cat /secrets/ca.crt > ca.crt
          curl --fail --cacert ca.crt https://localhost:8443/readyz
          curl --fail --cacert ca.crt --location --output form.html https://localhost:8443/auth/oauth/keycloak
          grep --quiet kc-login form.html
      - name: Bring it up again on the same volumes
        run: |
          docker compose down
          docker compose up --wait
          curl --fail --cacert ca.crt https://localhost:8443/readyz
      - if: failure()
        run: docker compose logs
