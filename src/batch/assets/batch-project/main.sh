#!/bin/sh
here=$(dirname "$0")
exec pyrunner -c "$here/config/app_profile" -l "$here/config/@NAME@.lst" "$@"
