#!/bin/bash
# Keycloak's health check. Its image has no curl, so bash speaks HTTP itself.
set -euo pipefail

exec 3<>"/dev/tcp/$KC_HTTP_MANAGEMENT_HOST/$KC_HTTP_MANAGEMENT_PORT"
printf 'GET /health/ready HTTP/1.0\r\n\r\n' >&3
read -r -t 5 _ status _ <&3
[[ $status == 200 ]]
