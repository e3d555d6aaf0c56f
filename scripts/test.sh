#!/bin/sh
# `npm test`. Linting keeps one core busy for minutes, so the first steps run beside it.
npm run lint &
linting=$!
npm run setup -- --tests && npm run typecheck && npm run build && npm run test:unit
tested=$?
wait "$linting" && [ "$tested" = 0 ] || exit 1
npm run test:agents && npm run test:e2e
