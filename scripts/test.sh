#!/bin/sh
# `npm test`. Linting keeps one core busy for minutes, so set-up and the type check run beside it.
npm run lint &
linting=$!
npm run setup -- --tests && npm run typecheck
prepared=$?
wait "$linting" && [ "$prepared" = 0 ] || exit 1
npm run build && npm run test:unit && npm run test:agents && npm run test:e2e
