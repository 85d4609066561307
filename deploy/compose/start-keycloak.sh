#!/bin/bash
# Reads Keycloak's secrets from the folder given first, then runs the rest of the arguments.
set -euo pipefail

folder=$1
shift

# Keycloak itself would start anyway: an unset placeholder in the realm becomes the secret.
export_secret() {
  local variable=$1 file=$folder/$2 value=
  [[ -r $file ]] && value=$(<"$file")
  if [[ -z ${value//[[:space:]]/} ]]; then
    echo "Keycloak will not start: $file is missing or empty." >&2
    exit 1
  fi
  export "$variable=$value"
}

export_secret OAUTH_KEYCLOAK_CLIENT_SECRET client-secret
export_secret KC_BOOTSTRAP_ADMIN_PASSWORD admin-password
export_secret KC_DB_PASSWORD database-password

exec "$@"
