FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/venv && /opt/venv/bin/pip install -r requirements.txt
COPY . .
RUN /opt/venv/bin/pip install --no-deps .

FROM python:3.11-slim
# A volume takes its owner from the folder that it is mounted on, hence the sample agent's.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp frontdesk \
    && install -d -o frontdesk -g frontdesk /var/lib/sample-agent
COPY --from=build /opt/venv /opt/venv
COPY deploy/compose /opt/frontdesk/deploy/compose
COPY demo/brand.toml /opt/frontdesk/demo/brand.toml
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
EXPOSE 8443
CMD ["frontdesk", "serve", "--host", "0.0.0.0", "--port", "8443"]
