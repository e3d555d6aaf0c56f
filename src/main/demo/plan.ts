/** The demo's goal, and how the lead splits it. */
import { edit, type Move, read, runTests, tell, write } from './moves';
import { MENU, README } from './project/start';
import * as work from './project/work';

export const GOAL = 'Add discount codes and sales tax to the checkout, and print a receipt.';
export const CHECKOUT = 'src/checkout.js';

export const TEAMMATES = [
  { name: 'alice', role: 'pricing', prompt: 'You look after prices and discounts.' },
  { name: 'bob', role: 'tax', prompt: 'You look after the menu and its tax.' },
  { name: 'carol', role: 'receipts', prompt: 'You look after test data and the receipt.' },
];

export interface DemoJob {
  subject: string;
  description: string;
  activeForm: string;
  owner: string;
  after: DemoJob[];
  moves: Move[];
  /** Its version of the checkout, written after its moves. Two jobs have one, so they conflict. */
  checkout?: string;
  note: string;
}

const money: DemoJob = {
  subject: 'Add money helpers',
  description: 'Add `percentOf` and `format` in `src/money.js`. Amounts stay **whole cents**.',
  activeForm: 'Writing money helpers',
  owner: 'alice',
  after: [],
  moves: [
    write('src/money.js', work.MONEY, 'Discounts and tax both round, so one helper will do it.'),
    write('test/money.test.js', work.MONEY_TEST),
    runTests,
  ],
  note: '`percentOf(cents, percent)` rounds to whole cents; `format(cents)` gives "$12.50".',
};

const rates: DemoJob = {
  subject: 'Give the menu tax rates',
  description: 'Add a `taxRate` to each item in `src/menu.js`: 8% for food, 10% for the rest.',
  activeForm: 'Adding tax rates',
  owner: 'bob',
  after: [],
  moves: [
    read('src/menu.js'),
    edit(
      'src/menu.js',
      MENU,
      work.TAXED_MENU,
      'The chopsticks are the only thing that is not food.',
    ),
  ],
  note: 'Every menu item has a `taxRate`, in percent.',
};

const samples: DemoJob = {
  subject: 'Write sample orders',
  description: 'Put orders that all tests can share in `samples/orders.js`. Cover both tax rates.',
  activeForm: 'Writing sample orders',
  owner: 'carol',
  after: [],
  moves: [
    read('test/checkout.test.js', 'I will start from the order that the one test already uses.'),
    write('samples/orders.js', work.ORDERS),
  ],
  note: '`lunch` is $28.50 of food; `gift` is $8.99 of goods.',
};

const discounts: DemoJob = {
  subject: 'Apply discount codes',
  description: 'Let an order carry a `code`: `LUNCH10` or `STAFF25`. Refuse any other.',
  activeForm: 'Applying discount codes',
  owner: 'alice',
  after: [money, samples],
  moves: [
    write('src/discounts.js', work.DISCOUNTS, 'The codes get a file of their own.'),
    write('test/discounts.test.js', work.DISCOUNTS_TEST),
  ],
  checkout: work.CHECKOUT_WITH_DISCOUNT,
  note: '`checkout` takes a `code` and returns `discount`. An unknown code throws.',
};

const tax: DemoJob = {
  subject: 'Charge sales tax',
  description: 'Add `tax` to the checkout, line by line, at the rate of each item.',
  activeForm: 'Charging sales tax',
  owner: 'bob',
  after: [money, rates, samples],
  moves: [
    tell(
      'alice',
      'We both change the total',
      'I am changing the total in `checkout()` too. Whoever lands second: tax is due on the discounted price.',
    ),
    write('test/tax.test.js', work.TAX_TEST, 'Tests first, one for each rate.'),
  ],
  checkout: work.CHECKOUT_WITH_TAX,
  note: '`checkout` returns `tax`, rounded line by line.',
};

const layout: DemoJob = {
  subject: 'Lay out receipt rows',
  description: 'The till prints 32 characters a line: the label left, the amount right.',
  activeForm: 'Laying out rows',
  owner: 'carol',
  after: [money],
  moves: [
    read('src/money.js', "alice's helpers have landed, so I can build on `format`."),
    write('src/layout.js', work.LAYOUT),
    write('test/layout.test.js', work.LAYOUT_TEST),
    runTests,
  ],
  note: '`row(label, cents)` and `rule` are each one line of the till.',
};

const receipt: DemoJob = {
  subject: 'Print the receipt',
  description: 'Add `receipt(order)`: the lines, any discount, the tax and the total.',
  activeForm: 'Printing the receipt',
  owner: 'carol',
  after: [discounts, tax, layout],
  moves: [
    read(CHECKOUT, 'Discounts and tax are both in my worktree now.'),
    write('src/receipt.js', work.RECEIPT),
    write('test/receipt.test.js', work.RECEIPT_TEST),
    runTests,
  ],
  note: '`receipt(order)` gives the text for the till.',
};

const docs: DemoJob = {
  subject: 'Explain pricing in the README',
  description: 'Say in which order the discount and the tax apply.',
  activeForm: 'Writing the README',
  owner: 'alice',
  after: [discounts, tax],
  moves: [
    read('README.md'),
    edit(
      'README.md',
      README,
      `${README}\n${work.PRICING_DOCS}`,
      'The order of the steps matters most.',
    ),
  ],
  note: 'The README lists the three steps of pricing.',
};

export const JOBS = [money, rates, samples, discounts, tax, layout, receipt, docs];

export const SUMMARY = `The checkout now takes discount codes, charges tax and prints a receipt.

- **Discounts:** \`LUNCH10\` and \`STAFF25\`. An unknown code is an error.
- **Tax:** 8% on food and 10% on the rest, on the discounted price.
- **Receipt:** \`receipt(order)\` fits the till's 32 columns.

Discounts and tax both changed \`checkout()\`; \`test/total.test.js\` covers them together. The team branch is ready for you to review and merge.`;
