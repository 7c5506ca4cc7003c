package io.github.repeatguard.spring.advice;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.ResolvableType;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** The annotation's {@code id}, checked at start-up against the declared types of its variables. */
public final class IdExpression {
  /** What a name such as {@code #payment} stands for: the argument at an index. */
  public record Variable(int index, ResolvableType type) {}

  private final String text;
  private final Map<String, Variable> variables;
  private final BeanFactory beans;
  private final SpelExpression expression;

  /** Lends its accessors, which cache their reflection, to the context of each call. */
  private final StandardEvaluationContext shared = new StandardEvaluationContext();

  IdExpression(String text, Map<String, Variable> variables, BeanFactory beans) {
    this.text = text;
    this.variables = variables;
    this.beans = beans;
    shared.setBeanResolver(new BeanFactoryResolver(beans));
    try {
      this.expression = new SpelExpressionParser().parseRaw(text);
    } catch (ExpressionException e) {
      throw mistake("is no expression (" + e.getSimpleMessage() + ")");
    }
    if (expression.getAST() instanceof Literal) {
      throw mistake("is the same for every call");
    }
    check(expression.getAST());
  }

  /** Returns the id of a call, which may be null. */
  public @Nullable Object valueFor(@Nullable Object[] arguments) {
    StandardEvaluationContext context = new StandardEvaluationContext();
    shared.applyDelegatesTo(context);
    variables.forEach((name, variable) -> context.setVariable(name, arguments[variable.index()]));
    try {
      return expression.getValue(context);
    } catch (ExpressionException e) {
      throw new IllegalArgumentException(
          "Cannot evaluate id = \"" + text + "\": " + e.getSimpleMessage(), e);
    }
  }

  /** Checks a node, and returns its declared type, or {@code NONE} if only a call can tell. */
  private ResolvableType check(SpelNode node) {
    if (node instanceof VariableReference) {
      Variable variable = variables.get(node.toStringAST().substring(1));
      if (variable == null) {
        throw mistake("has the unknown variable " + node.toStringAST());
      }
      return variable.type();
    } else if (node instanceof BeanReference) {
      String name = node.toStringAST().substring(1).replace("'", "");
      if (!beans.containsBean(name)) {
        throw mistake("names the bean '" + name + "', which does not exist");
      }
    } else if (node instanceof PropertyOrFieldReference || node instanceof MethodReference) {
      throw mistake("lacks a # before " + node.toStringAST());
    } else if (node instanceof TypeReference) {
      try {
        var unused = shared.getTypeLocator().findType(node.getChild(0).toStringAST());
      } catch (ExpressionException e) {
        throw mistake("names the class " + node.toStringAST() + ", which does not exist");
      }
    } else if (node instanceof CompoundExpression) {
      ResolvableType type = check(node.getChild(0));
      for (int i = 1; i < node.getChildCount(); i++) {
        type = checkStep(type, node.getChild(i));
      }
      return type;
    } else if (!(node instanceof ConstructorReference || node instanceof InlineMap)) {
      checkChildren(node);
    }
    return ResolvableType.NONE;
  }

  /** Checks what follows a dot. */
  private ResolvableType checkStep(ResolvableType owner, SpelNode step) {
    Class<?> type = owner.toClass();
    List<String> names;
    if (step instanceof PropertyOrFieldReference property) {
      String name = property.getName();
      Field field = ReflectionUtils.findField(type, name);
      if (field != null && Modifier.isPublic(field.getModifiers())) {
        return ResolvableType.forField(field, owner);
      }
      String capitalized = StringUtils.capitalize(name);
      names = List.of(name, "get" + capitalized, "is" + capitalized, "get" + name);
    } else if (step instanceof MethodReference call) {
      checkChildren(step);
      names = List.of(call.getName());
    } else {
      return ResolvableType.NONE;
    }
    List<Method> found =
        Stream.of(type.getMethods())
            .filter(method -> names.contains(method.getName()) && !method.isBridge())
            .filter(method -> step instanceof MethodReference || method.getParameterCount() == 0)
            .toList();
    if (found.size() == 1) {
      Method only = found.get(0);
      return only.getGenericReturnType() instanceof TypeVariable<?>
          ? ResolvableType.forType(only.getGenericReturnType(), owner.as(only.getDeclaringClass()))
          : ResolvableType.forMethodReturnType(only);
    } else if (found.isEmpty() && !isOpen(type)) {
      throw mistake(
          "reads "
              + step.toStringAST()
              + ", but "
              + type.getSimpleName()
              + " has no such public member");
    }
    return ResolvableType.NONE;
  }

  /** Returns whether a value may well have more members than its declared type shows. */
  private static boolean isOpen(Class<?> type) {
    return type == Object.class
        || (Modifier.isAbstract(type.getModifiers()) && !type.getPackageName().equals("java.util"));
  }

  private void checkChildren(SpelNode node) {
    for (int i = 0; i < node.getChildCount(); i++) {
      var unused = check(node.getChild(i));
    }
  }

  private IllegalArgumentException mistake(String what) {
    String example = variables.keySet().stream().findFirst().orElse("payment");
    return new IllegalArgumentException(
        String.format(
            "id = \"%s\" %s. Write it like id = \"#%s.id\"; the variables here are: %s",
            text,
            what,
            example,
            variables.keySet().stream().map(name -> "#" + name).collect(joining(", "))));
  }
}
