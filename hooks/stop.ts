#!/usr/bin/env node
import { saveTurn } from '../lib/admission/save-turn.ts';
import { runHook } from './support/run.ts';
import { registerCaller } from './support/session.ts';
import { freeRefusedSlots } from './support/slots.ts';

runHook('stop', ({ root, event }) => saveTurn(root, event, 'stop'), freeRefusedSlots, registerCaller);
