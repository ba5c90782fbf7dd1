import { expectAccessible } from '../support/accessibility';
import { expect, test } from '../support/fixtures';
import { freeAddress } from '../support/network';
import { chooseFromRowMenu, clickSave, deleteRow, fillDialog, rowsOf, saveDialog } from '../support/settings';

test.describe('with no model yet', () => {
  test.use({ settings: { CHATKEEP_MODEL_URL: undefined, CHATKEEP_MODEL: undefined } });

  test('an admin connects a provider, and its models replace the guide', async ({
    page,
    model,
    owner,
    visit,
  }) => {
    model.key = 'secret-key';
    await page.setViewportSize({ width: 390, height: 600 });
    await visit();
    await page.getByRole('link', { name: 'Connect a model' }).click();
    await expect(rowsOf(page, 'Agents')).toContainText(['Guide']);
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Add provider' }).click();
    await page.getByLabel('Preset').selectOption('llama.cpp');
    await expect(page.getByLabel('URL')).toHaveValue('http://localhost:8080/v1');
    const check = page.getByRole('button', { name: 'Check connection' });

    await fillDialog(page, { URL: (await freeAddress()).replace('127.0.0.1', 'localhost') });
    await check.click();
    await expect(page.getByRole('alert')).toContainText('container');
    await expect(page.getByRole('alert')).toBeInViewport();
    await expect(page.getByRole('button', { name: 'Save' })).toBeInViewport();

    await fillDialog(page, { URL: model.url, 'API key': 'wrong-key' });
    await check.click();
    await expect(page.getByRole('alert')).toContainText('Incorrect API key');
    await expect(page.getByRole('alert')).not.toContainText('container');

    await fillDialog(page, { 'API key': model.key });
    await check.click();
    for (const name of model.models) await page.getByRole('checkbox', { name, exact: true }).check();
    await page.getByText('Advanced').click();
    await expectAccessible(page);
    await saveDialog(page);
    await expect(rowsOf(page, 'Agents')).toContainText([/stand-in\s+Default/, 'stand-in-large']);

    await chooseFromRowMenu(page, 'stand-in-large', 'Make default');
    await expect(rowsOf(page, 'Agents').filter({ hasText: 'Default' })).toContainText(['stand-in-large']);

    // The saved key is not shown again, serves the check, and survives an edit.
    await page.getByRole('button', { name: 'Edit llama.cpp' }).click();
    await expect(page.getByLabel('API key')).toBeEmpty();
    await check.click();
    await expect(page.getByRole('checkbox', { name: 'stand-in-large' })).toBeDisabled();
    await saveDialog(page, { Name: 'Basement' });
    await owner.collection('messages').create({ content: 'Hello' });
    await expect.poll(() => model.requests).toMatchObject([{ model: 'stand-in-large' }]);

    await page.getByRole('button', { name: 'Edit Basement' }).click();
    await page.getByLabel('Remove the saved key').check();
    await saveDialog(page);
    expect(await owner.collection('providers').getFullList()).toMatchObject([
      { hasKey: false, continue: 'prefill' },
    ]);

    await deleteRow(page, 'Basement');
    await expect(rowsOf(page, 'Agents').filter({ hasText: 'Default' })).toContainText(['Guide']);
  });
});

test('an agent’s instructions and options reach the model', async ({ page, model, owner, visit }) => {
  await visit('/admin/models');
  await expect(rowsOf(page, 'Agents')).toHaveCount(1);
  await expect(rowsOf(page, 'Providers')).toHaveCount(1);
  await page.getByRole('button', { name: 'Add agent' }).click();
  await page.getByText('Advanced').click();
  await fillDialog(page, {
    Name: 'Poet',
    Model: 'stand-in-large',
    Instructions: 'Rhyme.',
    'Longest reply': '64',
  });
  await fillDialog(page, { 'Request options': '{temperature: 1}' });
  await clickSave(page);
  await expect(page.getByRole('alert')).toContainText('not valid JSON');
  await expectAccessible(page);
  await saveDialog(page, { 'Request options': '{"temperature": 0.5}' });

  const poet = await owner.collection('agents').getFirstListItem('slug = "poet"');
  const chat = await owner.collection('sessions').create({ agent: poet.id });
  await owner.collection('messages').create({ session: chat.id, content: 'Hello' });
  await expect
    .poll(() => model.requests)
    .toMatchObject([{ model: 'stand-in-large', temperature: 0.5, max_tokens: 64 }]);
  expect(model.requests[0].messages[0].content).toContain('Rhyme.');

  await deleteRow(page, 'Poet');
  await expect(rowsOf(page, 'Agents')).toHaveCount(1);
});

test('an Ollama model is found in a long list, and no context size is guessed for it', async ({
  page,
  model,
  owner,
  visit,
}) => {
  model.models = Array.from({ length: 30 }, (_, n) => `llama:${n}b`);
  await visit('/admin/models');
  await page.getByRole('button', { name: 'Add provider' }).click();
  await fillDialog(page, { URL: model.url });
  await page.getByRole('button', { name: 'Check connection' }).click();
  await page.getByLabel('Filter models').fill('27B');
  await page.getByRole('checkbox').check();
  await saveDialog(page);

  const added = await owner.collection('agents').getFullList({ filter: 'default = false' });
  expect(added).toMatchObject([{ model: 'llama:27b', contextSize: 0 }]);
});

test('the server takes what each preset fills in', async ({ page, model, owner, visit }) => {
  const presets = {
    Mistral: 'mistral',
    Groq: 'groq',
    'Azure OpenAI': 'azure',
    'LM Studio': 'lmstudio',
    OpenAI: 'openai',
  };
  await visit('/admin/models');
  for (const [name, preset] of Object.entries(presets)) {
    await page.getByRole('button', { name: 'Add provider' }).click();
    await page.getByLabel('Preset').selectOption({ label: name });
    await saveDialog(page, { URL: model.url });
    const api = preset === 'openai' ? 'responses' : 'openai';
    expect(await owner.collection('providers').getFirstListItem(`name = "${name}"`)).toMatchObject({
      preset,
      api,
    });
  }
});
