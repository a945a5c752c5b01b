#!/usr/bin/env node
import { runHook } from './support/run.ts';
import { registerCaller } from './support/session.ts';
import { freeRefusedSlots } from './support/slots.ts';

runHook('stop', freeRefusedSlots, registerCaller);
