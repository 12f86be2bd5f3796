import assert from 'node:assert';
import test from 'node:test';
import {LAMP, isLit} from '../src/beam.js';

const east = {x: LAMP.x + 100, y: LAMP.y};

test('a boat in the beam is lit', () => assert(isLit(east, 0)));
test('a boat beside the beam is dark', () => assert(!isLit(east, 1)));
test('a whole turn changes nothing', () => assert(isLit(east, 2 * Math.PI)));
