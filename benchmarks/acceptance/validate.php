<?php
// Reads {"language": ..., "queries": [...]} and writes Symfony's error messages for each query.
require 'Symfony/Component/Validator/autoload.php';
require 'Symfony/Component/Translation/autoload.php';
require 'Symfony/Component/Config/autoload.php';

use Symfony\Component\Translation\Loader\XliffFileLoader;
use Symfony\Component\Translation\Translator;
use Symfony\Component\Validator\Constraints as Assert;
use Symfony\Component\Validator\Validation;

['language' => $language, 'queries' => $queries] = json_decode(stream_get_contents(STDIN), true);
$folder = dirname((new ReflectionClass(Validation::class))->getFileName());
$translator = new Translator($language);
$translator->addLoader('xlf', new XliffFileLoader());
$translator->addResource('xlf', "$folder/Resources/translations/validators.$language.xlf", $language);
$validator = Validation::createValidatorBuilder()->setTranslator($translator)->getValidator();
$rules = new Assert\Collection([
    'q' => [new Assert\NotBlank(), new Assert\Length(['min' => 3, 'max' => 20])],
    'year' => [new Assert\Range(['min' => 1800, 'max' => 2030])],
    'day' => [new Assert\Date()],
]);

$replies = [];
foreach ($queries as $query) {
    $errors = [];
    foreach ($validator->validate(array_map(fn ($v) => $v === '' ? null : $v, $query), $rules) as $e) {
        $errors[trim($e->getPropertyPath(), '[]')][] = $e->getMessage();
    }
    $replies[] = (object) $errors;
}
echo json_encode($replies);
